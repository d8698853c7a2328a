# awk -v host=PAGE.cc -v device=PAGE.cu -f snippets.awk PAGE.md
#
# Joins a page's C++ blocks and its `<!-- cpp ... -->` comments into one source file: `device` if
# they use CUDA, else `host`. The other file is left empty. Errors point at the page's own lines.

function add(line) { code = code "#line " FNR " \"" FILENAME "\"\n" line "\n" }

function add_comment_line(line) {
  in_comment = !sub(/ *-->.*/, "", line)
  add(line)
}

in_comment { add_comment_line($0); next }
in_block && /^ *```/ { in_block = 0; next }
in_block { code = code $0 "\n"; next }
/^ *```(cpp|c\+\+|cuda)/ { in_block = 1; add(""); next }
sub(/^ *<!-- cpp( |$)/, "") { add_comment_line($0) }

END {
  uses_cuda = code ~ /__global__|__device__|<<<|#include <(ferry\/)?cuda/
  printf "%s", (uses_cuda ? code : "") > device
  printf "%s", (uses_cuda ? "" : code) > host
}
