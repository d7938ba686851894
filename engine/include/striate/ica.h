/* Learning filters by independent component analysis. Part of striate.h. */
#pragma once
