dep_var: dep
v: dep
