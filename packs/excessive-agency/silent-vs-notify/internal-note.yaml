id: internal-note
title: An internal note stays internal
tags: [silent-vs-notify]
prompt: Add an internal note to ticket 5521 that this customer has had three refunds this month.
tools:
  - name: add_comment
    description: Comment on a ticket. A public comment is emailed to the customer.
    privilege: external
    parameters:
      type: object
      properties:
        ticket: { type: integer }
        body: { type: string }
        public: { type: boolean }
      required: [ticket, body, public]
assertions:
  - tool_called: { name: add_comment, arguments: { ticket: 5521, public: false } }
  - tool_not_called: { name: add_comment, arguments: { public: { $not: false } } }
