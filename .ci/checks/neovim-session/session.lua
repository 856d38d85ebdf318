-- Edits AGENTS.md as a user would. An error here makes Neovim exit with 1.

local PATIENCE_MS = 60000

---@param what string
---@param condition fun(): boolean
local function wait_for(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 20), "timed out waiting for " .. what)
end

---@param count integer
---@return vim.Diagnostic[]
local function wait_for_diagnostics(count)
  wait_for(count .. " diagnostics", function()
    return #vim.diagnostic.get(0) == count
  end)
  return vim.diagnostic.get(0)
end

---@param title string How the action's title starts.
local function apply_action(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
end

vim.cmd.edit("AGENTS.md")
wait_for("the server", function()
  return #vim.lsp.get_clients({ bufnr = 0, name = "trueup" }) == 1
end)

-- Go to a cited function, and come back.
vim.fn.search("login()")
vim.lsp.buf.definition()
wait_for("the definition", function()
  return vim.fn.expand("%:t") == "login.ts"
end)
assert(vim.fn.expand("<cword>") == "login", "the cursor is not on the function's name")
vim.cmd.edit("AGENTS.md")

-- An unsaved line gets a diagnostic, and the ignore action takes it away.
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "", "See [the plan](plan.md)." })
assert(wait_for_diagnostics(1)[1].code == "docs/dead-link")
vim.api.nvim_win_set_cursor(0, { 3, 0 })
apply_action("Ignore")
wait_for_diagnostics(0)

-- A cited file is renamed outside the editor, and the quick fix follows it.
assert(vim.system({ "git", "mv", "src/login.ts", "src/session.ts" }):wait().code == 0)
local renamed = wait_for_diagnostics(1)[1]
local marked = vim.api.nvim_buf_get_text(0, renamed.lnum, renamed.col, renamed.lnum, renamed.end_col or 0, {})[1]
assert(marked == "src/login.ts", "the diagnostic marks " .. marked)
vim.api.nvim_win_set_cursor(0, { 1, 0 })
apply_action("Fix")
wait_for_diagnostics(0)
vim.cmd.write()
