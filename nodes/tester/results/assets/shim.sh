#!/bin/sh
# Installed as <hooks>/shims/<toolchain>/<program>. It leaves PATH, then starts the real program.
spokes_program=${0##*/}
spokes_folder=${0%/*}
spokes_hooks=${spokes_folder%/shims/*}

PATH=:$PATH:
while :; do
  case $PATH in
    *":$spokes_folder:"*) PATH=${PATH%%":$spokes_folder:"*}:${PATH#*":$spokes_folder:"} ;;
    *) break ;;
  esac
done
PATH=${PATH#:}
PATH=${PATH%:}

if [ "$SPOKES_TEST_HOOKS" = "$spokes_hooks" ]; then
  case ${spokes_folder##*/} in
    # Commands often replace these two variables, as in `PYTHONPATH=src pytest`.
    node)
      case $NODE_OPTIONS in
        *"$SPOKES_TEST_PRELOAD"*) ;;
        *) export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }$SPOKES_TEST_PRELOAD" ;;
      esac
      ;;
    python)
      case :$PYTHONPATH: in
        *":$spokes_hooks/python:"*) ;;
        *) export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$spokes_hooks/python" ;;
      esac
      ;;
    go | cargo)
      case " $* " in
        *" test "* | *" t "*) exec "$SPOKES_TEST_NODE" "$spokes_hooks/$spokes_program.cjs" "$@" ;;
      esac
      ;;
    # It prints TAP by itself, and all that it starts belongs to a test.
    bats) unset SPOKES_TEST_HOOKS ;;
  esac
fi
exec "$spokes_program" "$@"
