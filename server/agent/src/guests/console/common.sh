# What every kind of call needs. A request's function leaves its answer in $_reply: a word, and fields after commas.
exec 2>/dev/null
_need sleep rm

# Takes a part of a script that is too long for one request.
_add() { _code=$_code$1; }

# Runs a command, and if that fails, answers with its complaint.
_try() {
    _said=$("$@" 2>&1) && return
    _reply="failed,$(echo "$_said" | base64)"
    return 1
}

# Prints at most $2 bytes of the open file $1. A % stands for a failure, as it spoils the encoding.
_take() { { { dd bs=$2 count=1 <&$1 || echo % >&3; } | base64 || echo %; } 3>&1; }

# A serial line does not tell that its other end has gone. So this ends the loader, unless each request wakes it in time.
(
    trap '_quiet=0' CONT
    while [ $((_quiet += 1)) -le 60 ]; do
        # If Ctrl-C comes between two bytes of a line, dash reads on and runs no trap, until another signal wakes it.
        kill -CHLD $$ || exit
        sleep 1
    done
    kill $$
) </dev/null >/dev/null &
_watchdog=$!

# Holds the watchdog until the end of this request.
_take_long() { kill -STOP $_watchdog; }

_tidy() { :; }

_quit() {
    trap '' HUP INT QUIT TERM
    kill -KILL $_watchdog
    _tidy
}
