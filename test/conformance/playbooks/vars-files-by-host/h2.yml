own: two
