@id("needs-represented-user")
forbid (principal is Agent, action, resource)
unless { context has claims };
