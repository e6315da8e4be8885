# The one command that is typed at the prompt. It runs the requests that follow, each once and only if it came whole.
#
# Its lines are joined into one and put in single quotes, for any shell to read and any line editor to take. So each
# statement ends with a semicolon, and there is no single quote, backslash, exclamation mark or question mark.
# $1 is this call's mark, and $2 says whether the terminal echoes. Our names start with an underscore, which keeps them
# apart from the variables that a program inherits. Its status is always 0, as a shell with `set -e` would log out.
_mark=$1;
set -f +emu;
_code= _text=;
_need() { for _tool; do command -v $_tool >/dev/null || { echo ${_mark}lacks $_tool; exit; }; done; };
_say() { echo ${_mark}from; echo "$*"; echo $* | sha256sum; echo ${_mark}to; };
_do() { _code=$(echo $_code$1 | base64 -d) && eval "$_code"; _code=; };
_quit() { :; };
_need stty base64 sha256sum;
_tty=$(stty -g) || exit;
trap "_quit; stty $_tty; exit 0" EXIT;
trap exit HUP INT QUIT TERM;
stty icanon $2;
echo ${_mark}ready;
while read -r _line; do
    case $_line in
        "#.)") exit;;
        "#:"*)
            _sum=$(echo $_text | sha256sum);
            if [ "$_line" = "$_last" ]; then
                _say $_number "$_reply";
            elif [ "$_line" = "#:${_sum%% *})" ]; then
                _last=$_line _reply=;
                IFS=,; set -- $_text; unset IFS;
                _number=$1;
                $2 $3;
                kill -CONT $_watchdog 2>/dev/null;
                _say $_number "$_reply";
            else
                _say again;
            fi;
            _text=;;
        "#"*|*")") _line=${_line#"#"}; _text=$_text${_line%")"};;
        # Somebody else is typing, so our caller has gone. An empty first line is only the rest of the command's Enter.
        *) [ "$_line$_heard" ] && exit;;
    esac;
    _heard=1;
done
