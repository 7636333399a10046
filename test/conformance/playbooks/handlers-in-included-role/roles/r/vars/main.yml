from_role: visible
