/* The layers of the stereo HMAX model. Part of striate.h. */
#pragma once
