/* Image files. Part of striate.h. */
#pragma once
