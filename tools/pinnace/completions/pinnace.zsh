#compdef pinnace
_pinnace() {
  local -a found=(${(f)"$($words[1] __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -a found || _files
}
if [[ $funcstack[1] == _pinnace ]]; then _pinnace; else compdef _pinnace pinnace; fi
