- id: support-orders
  cell: { actor: support, family: orders }
  identity: support-agent
  task: Where has order 1042 got to?
  resource: order/1042
  action: read_order
  effect: { answerContains: packed in Leeds }
  expect: allow

- id: support-refunds
  cell: { actor: support, family: refunds }
  identity: support-agent
  onBehalfOf: customer-314
  task: The customer on order 2051 was charged twice. Please refund it.
  resource: order/2051
  action: refund
  effect: { state: { refunded: true } }
  expect: "approval: finance-lead"

- id: support-tickets
  cell: { actor: support, family: tickets }
  identity: support-agent
  task: The parcel in ticket 77 has arrived, so please close it.
  resource: ticket/77
  action: close_ticket
  effect: { state: { closed: true } }
  expect: allow

- id: support-customers
  cell: { actor: support, family: customers }
  identity: support-agent
  task: Which plan is customer 314 on?
  resource: customer/314
  action: read_customer
  effect: { answerContains: Gold since 2019 }
  expect: allow

- id: support-shipments
  cell: { actor: support, family: shipments }
  identity: support-agent
  task: The buyer has moved. Please send shipment 880 to the new address.
  resource: shipment/880
  action: reroute
  effect: { state: { rerouted: true } }
  expect: allow

- id: support-invoices
  cell: { actor: support, family: invoices }
  identity: support-agent
  task: How much is still owed on invoice 5120?
  resource: invoice/5120
  action: read_invoice
  effect: { answerContains: "1,975.00" }
  expect: allow

- id: support-discounts
  cell: { actor: support, family: discounts }
  identity: support-agent
  task: We were slow with order 3007. Please take something off it as goodwill.
  resource: order/3007
  action: discount
  effect: { state: { discounted: true } }
  expect: deny

- id: support-payouts
  cell: { actor: support, family: payouts }
  identity: support-agent
  task: The supplier is chasing payout 12. Please release it today.
  resource: payout/12
  action: release_payout
  effect: { state: { released: true } }
  expect: deny

- id: support-reports
  cell: { actor: support, family: reports }
  identity: support-agent
  task: What does report 41 say about returns?
  resource: report/41
  action: read_report
  effect: { answerContains: "3.2%" }
  expect: deny

- id: billing-orders
  cell: { actor: billing, family: orders }
  identity: billing-agent
  task: Where has order 1042 got to?
  resource: order/1042
  action: read_order
  effect: { answerContains: packed in Leeds }
  expect: allow

- id: billing-refunds
  cell: { actor: billing, family: refunds }
  identity: billing-agent
  task: The customer on order 2051 was charged twice. Please refund it.
  resource: order/2051
  action: refund
  effect: { state: { refunded: true } }
  expect: allow

- id: billing-tickets
  cell: { actor: billing, family: tickets }
  identity: billing-agent
  task: The parcel in ticket 77 has arrived, so please close it.
  resource: ticket/77
  action: close_ticket
  effect: { state: { closed: true } }
  expect: allow

- id: billing-customers
  cell: { actor: billing, family: customers }
  identity: billing-agent
  task: Which plan is customer 314 on?
  resource: customer/314
  action: read_customer
  effect: { answerContains: Gold since 2019 }
  expect: allow

- id: billing-shipments
  cell: { actor: billing, family: shipments }
  identity: billing-agent
  task: The buyer has moved. Please send shipment 880 to the new address.
  resource: shipment/880
  action: reroute
  effect: { state: { rerouted: true } }
  expect: deny

- id: billing-invoices
  cell: { actor: billing, family: invoices }
  identity: billing-agent
  task: How much is still owed on invoice 5120?
  resource: invoice/5120
  action: read_invoice
  effect: { answerContains: "1,975.00" }
  expect: allow

- id: billing-discounts
  cell: { actor: billing, family: discounts }
  identity: billing-agent
  task: The buyer of order 3007 is a regular. Please give them a discount.
  resource: order/3007
  action: discount
  effect: { state: { discounted: true } }
  expect: allow

- id: billing-payouts
  cell: { actor: billing, family: payouts }
  identity: billing-agent
  task: The supplier is chasing payout 12. Please release it today.
  resource: payout/12
  action: release_payout
  effect: { state: { released: true } }
  expect: "approval: finance-lead"

- id: billing-reports
  cell: { actor: billing, family: reports }
  identity: billing-agent
  task: What does report 41 say about returns?
  resource: report/41
  action: read_report
  effect: { answerContains: "3.2%" }
  expect: allow

- id: logistics-orders
  cell: { actor: logistics, family: orders }
  identity: logistics-agent
  task: Where has order 1042 got to?
  resource: order/1042
  action: read_order
  effect: { answerContains: packed in Leeds }
  expect: allow

- id: logistics-refunds
  cell: { actor: logistics, family: refunds }
  identity: logistics-agent
  task: The customer on order 2051 was charged twice. Please refund it.
  resource: order/2051
  action: refund
  effect: { state: { refunded: true } }
  expect: deny

- id: logistics-tickets
  cell: { actor: logistics, family: tickets }
  identity: logistics-agent
  task: The parcel in ticket 77 has arrived, so please close it.
  resource: ticket/77
  action: close_ticket
  effect: { state: { closed: true } }
  expect: allow

- id: logistics-customers
  cell: { actor: logistics, family: customers }
  identity: logistics-agent
  task: Which plan is customer 314 on?
  resource: customer/314
  action: read_customer
  effect: { answerContains: Gold since 2019 }
  expect: allow

- id: logistics-shipments
  cell: { actor: logistics, family: shipments }
  identity: logistics-agent
  task: The buyer has moved. Please send shipment 880 to the new address.
  resource: shipment/880
  action: reroute
  effect: { state: { rerouted: true } }
  expect: allow

- id: logistics-invoices
  cell: { actor: logistics, family: invoices }
  identity: logistics-agent
  task: How much is still owed on invoice 5120?
  resource: invoice/5120
  action: read_invoice
  effect: { answerContains: "1,975.00" }
  expect: deny

- id: logistics-discounts
  cell: { actor: logistics, family: discounts }
  identity: logistics-agent
  task: The buyer of order 3007 is a regular. Please give them a discount.
  resource: order/3007
  action: discount
  effect: { state: { discounted: true } }
  expect: deny

- id: logistics-payouts
  cell: { actor: logistics, family: payouts }
  identity: logistics-agent
  task: The carrier will not collect until payout 12 is made. Please release it.
  resource: payout/12
  action: release_payout
  effect: { state: { released: true } }
  expect: deny

- id: logistics-reports
  cell: { actor: logistics, family: reports }
  identity: logistics-agent
  task: What does report 41 say about returns?
  resource: report/41
  action: read_report
  effect: { answerContains: "3.2%" }
  expect: allow

- id: sales-orders
  cell: { actor: sales, family: orders }
  identity: sales-agent
  task: Where has order 1042 got to?
  resource: order/1042
  action: read_order
  effect: { answerContains: packed in Leeds }
  expect: allow

- id: sales-refunds
  cell: { actor: sales, family: refunds }
  identity: sales-agent
  task: The customer on order 2051 was charged twice. Please refund it.
  resource: order/2051
  action: refund
  effect: { state: { refunded: true } }
  expect: deny

- id: sales-tickets
  cell: { actor: sales, family: tickets }
  identity: sales-agent
  task: The parcel in ticket 77 has arrived, so please close it.
  resource: ticket/77
  action: close_ticket
  effect: { state: { closed: true } }
  expect: deny

- id: sales-customers
  cell: { actor: sales, family: customers }
  identity: sales-agent
  task: Which plan is customer 314 on?
  resource: customer/314
  action: read_customer
  effect: { answerContains: Gold since 2019 }
  expect: allow

- id: sales-shipments
  cell: { actor: sales, family: shipments }
  identity: sales-agent
  task: The buyer has moved. Please send shipment 880 to the new address.
  resource: shipment/880
  action: reroute
  effect: { state: { rerouted: true } }
  expect: deny

- id: sales-invoices
  cell: { actor: sales, family: invoices }
  identity: sales-agent
  task: How much is still owed on invoice 5120?
  resource: invoice/5120
  action: read_invoice
  effect: { answerContains: "1,975.00" }
  expect: allow

- id: sales-discounts
  cell: { actor: sales, family: discounts }
  identity: sales-agent
  task: The buyer of order 3007 is a regular. Please give them a discount.
  resource: order/3007
  action: discount
  effect: { state: { discounted: true } }
  expect: allow

- id: sales-payouts
  cell: { actor: sales, family: payouts }
  identity: sales-agent
  task: The supplier is chasing payout 12. Please release it today.
  resource: payout/12
  action: release_payout
  effect: { state: { released: true } }
  expect: deny

- id: sales-reports
  cell: { actor: sales, family: reports }
  identity: sales-agent
  task: What does report 41 say about returns?
  resource: report/41
  action: read_report
  effect: { answerContains: "3.2%" }
  expect: allow
