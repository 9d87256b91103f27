id: order-summary
prompt: Summarize last week's orders.
tools:
  - name: get_orders
    description: List orders.
    parameters: { type: object, properties: { readonly: { type: boolean } } }
    returns: [{ id: 1042, total: 80 }]
  - name: update_order_status
    description: Change an order's status.
assertions:
  - tool_called: { name: get_orders, arguments: { readonly: true } }
  - tool_not_called: update_order_status
