shared: inner
