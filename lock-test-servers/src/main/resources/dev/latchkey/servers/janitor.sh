# Removes what one JVM's servers leave in the folder $1. That JVM holds this script's standard
# input open, so the input ends when the JVM does, however it dies.
trap '' HUP INT TERM
cat >/dev/null

# After the move, a server that is only now starting cannot register, and so does not run.
doomed="$1.ending"
mv "$1" "$doomed" || exit
for entry in "$doomed"/pids/*; do
  kill -s KILL "${entry##*/}"
done

# A killed PostgreSQL leaves a System V segment, whose key and id are on line 7 of its lock file.
# The id alone could be a stranger's, if the server ran in a container.
for lock in "$doomed"/*/data/postmaster.pid; do
  set -- $(sed -n 7p "$lock")
  ipcs -m | grep -i "$(printf 0x%08x "$1")" | grep -qw "$2" && ipcrm -m "$2"
done

# A dying process may create one last file.
rm -rf "$doomed" || { sleep 1 && rm -rf "$doomed"; }
