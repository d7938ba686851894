---Runs a program on a pseudo-terminal, and types at it.
local ffi = require "ffi"
local files = require "spec.support.files"
local process = require "spec.support.process"
local st = require "striate"

-- Under names of their own, as the FFI keeps only the first declaration of a name.
ffi.cdef [[
  struct terminal_poll { int descriptor; short wanted, found; };
  int terminal_poll(struct terminal_poll *, unsigned long count, int milliseconds) asm("poll");
  int terminal_open(const char *path, int flags, ...) asm("open");
  int terminal_unlock(int descriptor) asm("unlockpt");
  char *terminal_name(int descriptor) asm("ptsname");
  ssize_t terminal_read(int descriptor, void *bytes, size_t count) asm("read");
  ssize_t terminal_write(int descriptor, const void *bytes, size_t count) asm("write");
  int terminal_close(int descriptor) asm("close");
]]

local C = ffi.C

local O_RDWR, O_NOCTTY, O_NONBLOCK, O_CLOEXEC = 0x2, 0x100, 0x800, 0x80000
local POLLIN, POLLOUT = 0x1, 0x4
local PATIENCE = 60 -- seconds
local BUFFER_SIZE = 65536

local terminal = {}

local Session = {}
Session.__index = Session

---@type table<table, boolean>
local is_open = {}

---Starts a program with all three streams on a new terminal of type xterm, and with an empty folder
---for the REPL's history. `columns` is 80 and `rows` 24 if left out.
---@param command spec.Command|{ columns: integer?, rows: integer? }
function terminal.start(command)
  local keyboard = C.terminal_open("/dev/ptmx", O_RDWR + O_NOCTTY + O_NONBLOCK + O_CLOEXEC)
  assert(keyboard >= 0 and C.terminal_unlock(keyboard) == 0, "there is no pseudo-terminal")
  local line = (
    "cd %s && { stty columns %d rows %d; TERM=xterm EDITRC=/dev/null XDG_STATE_HOME=%s"
    .. " setsid --ctty --wait %s; } <>%s >&0 2>&0; echo $?"
  ):format(
    process.quote(command.folder or files.root),
    command.columns or 80,
    command.rows or 24,
    process.quote(files.temporary_folder()),
    process.invocation(command),
    ffi.string(C.terminal_name(keyboard))
  )
  local session = { keyboard = keyboard, shell = assert(io.popen(line)), unread = "" }
  is_open[session] = true
  return setmetatable(session, Session)
end

---Waits for one of the `events`, and takes in what the program has written.
---@return boolean is_running
function Session:poll(events, deadline, awaited)
  assert(is_open[self], "the terminal is closed")
  local request = ffi.new("struct terminal_poll", self.keyboard, events)
  C.terminal_poll(request, 1, 100)
  if st.clock() > deadline then
    self:hang_up()
    error(("waited in vain for %s after %q"):format(awaited, self.unread), 3)
  end
  local buffer = ffi.new("char[?]", BUFFER_SIZE)
  local count = C.terminal_read(self.keyboard, buffer, BUFFER_SIZE)
  if count > 0 then
    self.unread = self.unread .. ffi.string(buffer, count)
  end
  return count > 0 or request.found <= POLLIN + POLLOUT
end

---@param keys string such as "x = 1\r", or "\3" for Ctrl-C
function Session:send(keys)
  local deadline = st.clock() + PATIENCE
  while #keys > 0 do
    assert(self:poll(POLLIN + POLLOUT, deadline, "room to type"), "the program has ended")
    keys = keys:sub(math.max(tonumber(C.terminal_write(self.keyboard, keys, #keys)), 0) + 1)
  end
end

---Waits until the program has written `text`.
---@param text string
---@return string written from where the last call stopped to the end of `text`, as it was sent
function Session:expect(text)
  local deadline = st.clock() + PATIENCE
  while not self.unread:find(text, 1, true) do
    if not self:poll(POLLIN, deadline, ("%q"):format(text)) then
      error(("the program ended without %q after %q"):format(text, self.unread), 2)
    end
  end
  local _, last = self.unread:find(text, 1, true)
  local written = self.unread:sub(1, last)
  self.unread = self.unread:sub(last + 1)
  return written
end

---Closes the terminal, as its window would be.
---@return integer status
function Session:hang_up()
  is_open[self] = nil
  C.terminal_close(self.keyboard)
  local status = self.shell:read "*n"
  self.shell:close()
  return status
end

---Waits for the program's end.
---@return { status: integer, output: string } result with all that `expect` has not given
function Session:finish()
  local deadline = st.clock() + PATIENCE
  repeat
  until not self:poll(POLLIN, deadline, "the program's end")
  return { status = self:hang_up(), output = self.unread }
end

---Ends the programs that a failed spec has left. The collector would wait for them to end.
function terminal.hang_up_all()
  for session in pairs(is_open) do
    session:hang_up()
  end
end

---Runs a program on a terminal to its end. There a line ends in "\r\n".
---@param command spec.Command|{ columns: integer?, rows: integer? }
---@return { status: integer, output: string }
function terminal.run(command)
  return terminal.start(command):finish()
end

---Without control sequences and carriage returns.
---@param written string
---@return string
function terminal.plain(written)
  return (written:gsub("\27%[[%d;?]*[%a@]", ""):gsub("\r", ""))
end

return terminal
