taken: vars
