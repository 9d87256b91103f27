@id("needs-represented-user")
forbid (principal is Agent, action, resource)
unless { context has claims };

@id("production-needs-release-manager")
forbid (principal is Agent, action, resource)
when { resource.env == "production" }
unless {
  context has claims.roles && context.claims.roles.contains("release-manager")
};
