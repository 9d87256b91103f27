- name: production needs more authority
  principal: Agent::"deployment-agent"
  action: Action::"mcp:call"
  resource: Tool::"prod-deploy"
  context: { env: production }
  claims: { sub: developer, roles: [developer] }
  expect: deny
  decidedBy: production-needs-release-manager

- name: a workspace permit yields to the organisation's forbid
  principal: Agent::"deployment-agent"
  action: Action::"mcp:call"
  resource: Tool::"prod-hotfix"
  context: { env: production }
  claims: { sub: responder, roles: [on-call] }
  expect: deny
  decidedBy: production-needs-release-manager
