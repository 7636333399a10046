layered: dep
