all: out
out:
	@echo "$(WORDS) $(FLAG)" > out; echo made
talk:
	@echo said; echo warned >&2
broken:
	@echo trying; exit 3
