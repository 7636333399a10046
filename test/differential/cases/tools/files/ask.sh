#!/bin/sh
# Asks each of its arguments on the terminal itself, as a program that wants a password does.
for question; do
  printf '%s ' "$question" > /dev/tty
  IFS= read -r answer < /dev/tty
  printf '%s\n' "$answer" | tee -a answers >&2
done
[ "$answer" != no ] || exit 3
