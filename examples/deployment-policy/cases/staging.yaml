- name: a developer deploys to staging
  principal: Agent::"deployment-agent"
  action: Action::"mcp:call"
  resource: Tool::"staging-deploy"
  context: { env: staging }
  claims: { sub: developer, roles: [developer] }
  expect: allow
  decidedBy: deploy

- name: the represented user is absent
  principal: Agent::"deployment-agent"
  action: Action::"mcp:call"
  resource: Tool::"staging-deploy"
  context: { env: staging }
  expect: deny
  decidedBy: needs-represented-user

- name: the environment has an unexpected value
  principal: Agent::"deployment-agent"
  action: Action::"mcp:call"
  resource: Tool::"staging-deploy"
  context: { env: PROD }
  claims: { sub: developer, roles: [developer] }
  expect: deny
  decidedBy: default-deny

- name: an unrelated tool stays denied
  principal: Agent::"deployment-agent"
  action: Action::"mcp:call"
  resource: Tool::"export-customers"
  context: { env: staging }
  claims: { sub: developer, roles: [developer] }
  expect: deny
  decidedBy: default-deny
