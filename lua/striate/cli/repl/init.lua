---The REPL.

---What the command's C part offers.
---@class striate.Terminal
---@field is_present boolean whether standard input is a terminal
---@field read_line fun(prompt: string, complete: striate.Completer): string|false|nil false after Ctrl-C, nil at the end; a paste or a recalled entry may hold several lines
---@field remember fun(entry: string) adds to what the arrows recall
---@field survive_interrupts fun() keeps Ctrl-C from ever ending the process

---Takes the text before the cursor, and the tabs with the key that waits behind them, if any. Gives
---other text in its place, or else choices to list.
---@alias striate.Completer fun(line: string, keys: string): string?, string?

---@param terminal striate.Terminal
---@param describe fun(problem: any): string makes an error's message
return function(terminal, describe)
  -- Required late: it loads the package, which has to wait for the command's settings.
  require "striate.cli.repl.session"(terminal, describe)
end
