/* Linear models of rows, and their evaluation. Part of striate.h. */
#pragma once
