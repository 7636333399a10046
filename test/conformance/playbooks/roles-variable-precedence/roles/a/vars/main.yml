v: a
w: a
