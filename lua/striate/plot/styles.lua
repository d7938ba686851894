---Colours and symbols that tell series and classes apart, for colour-blind readers too.
local styles = {}

-- Okabe and Ito's palette, and then some of Paul Tol's muted one, in an order that gives unlike
-- colours to the classes that share a symbol.
local COLORS = {
  0x0072B2,
  0xE69F00,
  0x009E73,
  0xCC79A7,
  0x56B4E9,
  0xD55E00,
  0x000000,
  0x117733,
  0xDDCC77,
  0x332288,
  0x882255,
  0x999933,
  0x666666,
}

-- gnuplot's disc, triangle, square, diamond, inverted triangle, plus, ring and cross.
local SYMBOLS = { 7, 9, 5, 13, 11, 1, 6, 2 }

---The two lists' lengths share no factor, so this many styles come before one repeats.
styles.COUNT = #COLORS * #SYMBOLS

styles.LETTERS = "oxABCDEFGHIJKLMNPQRSTUVWYZabcdefghijkmnpqrstuvwyz"
styles.SQUARE = 5
styles.INK = 0x222222
styles.GUIDE = 0x777777

---@class striate.Style
---@field color integer 0xRRGGBB
---@field symbol integer
---@field letter string for the terminal

---@param number integer
---@return striate.Style
function styles.nth(number)
  local letter = (number - 1) % #styles.LETTERS + 1
  return {
    color = COLORS[(number - 1) % #COLORS + 1],
    symbol = SYMBOLS[(number - 1) % #SYMBOLS + 1],
    letter = styles.LETTERS:sub(letter, letter),
  }
end

return styles
