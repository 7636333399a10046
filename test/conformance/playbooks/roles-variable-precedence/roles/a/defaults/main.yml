d: a
only_default: a
shared: a
layered: a
