-- Drives `versa lsp` with Neovim's own client, from version 0.7 on. neovim.rs checks the files that it leaves.

local PATIENCE = 120000

local function await(what, holds)
  assert(vim.wait(PATIENCE, holds, 10), 'gave up waiting for ' .. what)
end

local function ask(method, params)
  local _, response = next(assert(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, PATIENCE)))
  return assert(response.result, method .. ': ' .. vim.inspect(response))
end

local function at(pattern)
  assert(vim.fn.search(pattern, 'cw') > 0, pattern)
  return vim.lsp.util.make_position_params(0, 'utf-16')
end

local function edit()
  vim.cmd('edit main.vs')
  local status
  local config = { name = 'versa', cmd = { vim.env.VERSA, 'lsp' }, root_dir = vim.fn.getcwd() }
  config.on_exit = function(code) status = code end
  local client = vim.lsp.start and vim.lsp.start(config) or vim.lsp.start_client(config)
  vim.lsp.buf_attach_client(0, client)

  await('the warning', function() return #vim.diagnostic.get(0) == 1 end)
  assert(vim.diagnostic.get(0)[1].code == 'lossy-conversion')
  vim.cmd('%s/😀/😀é/')
  assert(ask('completion', at('heal'))[1].label == 'heal')
  assert(ask('hover', at('heal')).contents.value:find('Restores health.', 1, true))
  assert(ask('definition', at('heal')).uri:find('rules.vs$'))

  local here = at('random')
  local range = { start = here.position, ['end'] = here.position }
  local fix = ask('codeAction', { textDocument = here.textDocument, range = range, context = { diagnostics = {} } })[1]
  vim.lsp.util.apply_workspace_edit(fix.edit, 'utf-16')
  await('the warning to go', function() return #vim.diagnostic.get(0) == 0 end)

  vim.lsp.util.apply_workspace_edit(ask('rename', vim.tbl_extend('error', at('heal'), { newName = 'mend' })), 'utf-16')
  local edits = ask('formatting', vim.lsp.util.make_formatting_params())
  vim.lsp.util.apply_text_edits(edits, vim.api.nvim_get_current_buf(), 'utf-16')
  vim.cmd('wall')

  vim.lsp.stop_client(client)
  await('the server to end', function() return status ~= nil end)
  assert(status == 0, status)
end

local succeeded, fault = xpcall(edit, debug.traceback)
io.stderr:write(fault or '')
vim.cmd(succeeded and 'qall!' or 'cquit!')
