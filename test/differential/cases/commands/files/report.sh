#!/bin/sh
echo "$#:$1:$2:$GREETING" > ran
printf %s "$(pwd)"
exit "${STATUS:-0}"
