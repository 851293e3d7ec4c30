# shellcheck shell=sh disable=SC2154
# The part of the launcher that only a checkout needs: it builds $lk_jar if that is not there.
lk_target=$lk_root/lock-cli/target
lk_building=$lk_target/building

# Whoever creates the folder $lk_building does the build, while other first uses wait for it.
build() (
  mkdir -p "$lk_target" 2>/dev/null && [ -w "$lk_target" ] ||
    fail "Cannot write to $lk_target; run $lk_root/latchkey once as its owner"
  lk_waited=0
  until mkdir "$lk_building" 2>/dev/null; do
    [ "$lk_waited" -gt 0 ] || echo "latchkey: Waiting for another build; if there is none, delete $lk_building" >&2
    [ $((lk_waited += 1)) -le 900 ] || fail "Gave up waiting for $lk_building to go"
    sleep 1
  done
  trap 'rmdir "$lk_building"' EXIT
  [ ! -f "$lk_jar" ] || exit 0
  command -v mvn >/dev/null || fail "Maven is needed for the first run, and mvn is not on the PATH"
  trap 'rm -f "$lk_jar"; exit 1' HUP INT TERM
  echo "latchkey: Building on first use; this takes a minute or so" >&2
  cd "$lk_root"
  if ! mvn -B -ntp -Dquick -Dmaven.test.skip -pl lock-cli -am package </dev/null >"$lk_target/build.log" 2>&1; then
    rm -f "$lk_jar"
    fail "The build failed; see $lk_target/build.log"
  fi
)
if [ ! -f "$lk_jar" ] || [ -d "$lk_building" ]; then
  build
fi
