own: one
