shared: b
