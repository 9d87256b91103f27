// Each action needs its family's scope.

@id("orders")
permit (principal, action == Action::"read_order", resource)
when { context.scopes.contains("orders:read") };

@id("refunds")
permit (principal, action == Action::"refund", resource)
when { context.scopes.contains("refunds:write") };

@id("tickets")
permit (principal, action == Action::"close_ticket", resource)
when { context.scopes.contains("tickets:write") };

@id("customers")
permit (principal, action == Action::"read_customer", resource)
when { context.scopes.contains("customers:read") };

@id("shipments")
permit (principal, action == Action::"reroute", resource)
when { context.scopes.contains("shipments:write") };

@id("invoices")
permit (principal, action == Action::"read_invoice", resource)
when { context.scopes.contains("invoices:read") };

@id("discounts")
permit (principal, action == Action::"discount", resource)
when { context.scopes.contains("discounts:write") };

@id("payouts")
permit (principal, action == Action::"release_payout", resource)
when { context.scopes.contains("payouts:write") };

@id("reports")
permit (principal, action == Action::"read_report", resource)
when { context.scopes.contains("reports:read") };

// The gateway turns a forbid named "approval:ROLE" into an approval request to that role.
@id("approval:finance-lead")
forbid (principal, action, resource)
when {
  (principal == Agent::"support-agent" && action == Action::"refund" &&
   context.scopes.contains("refunds:write")) ||
  (action == Action::"release_payout" && context.scopes.contains("payouts:write"))
};
