# Stands in for sudo. It changes no user, and tells the command whom it was asked for.
BECAME=$1
while [ "$1" != -u ]; do
  case $1 in --mark=*) BECAME=$BECAME/${1#*=} ;; esac
  shift
done
export BECAME=$BECAME/$2
shift 2
exec "$@"
