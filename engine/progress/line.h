/* The progress line on standard error, which must be a terminal. lua/striate/progress.lua declares
 * the same for itself. */
#pragma once

/* Keeps the line up to date with the engine's tasks. */
void progress_line_show(void);

/* Erases the line before it returns. */
void progress_line_hide(void);

/* Erases the line ahead of other output. It comes back in a moment if that output ends its line,
 * and otherwise stays away. */
void progress_line_make_way(bool ends_line);
