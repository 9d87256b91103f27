- name: billing refunds an order
  principal: Agent::"billing-agent"
  action: Action::"refund"
  resource: Record::"order/2051"
  context: { scopes: ["refunds:write"] }
  expect: allow

- name: support cannot refund on its own
  principal: Agent::"support-agent"
  action: Action::"refund"
  resource: Record::"order/2051"
  context: { scopes: ["refunds:write"] }
  expect: deny
