function __pinnace_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token)
    $words[1] __complete $words[2..-1] "$current" 2>/dev/null
end
complete --command pinnace --arguments '(__pinnace_complete)'
