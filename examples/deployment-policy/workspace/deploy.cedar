@id("deploy")
permit (
  principal == Agent::"deployment-agent",
  action == Action::"mcp:call",
  resource in Toolset::"deploy"
)
when { context.env == resource.env };

@id("on-call-hotfix")
permit (
  principal == Agent::"deployment-agent",
  action == Action::"mcp:call",
  resource == Tool::"prod-hotfix"
)
when { context has claims.roles && context.claims.roles.contains("on-call") };
