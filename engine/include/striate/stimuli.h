/* Datasets that the engine draws itself. Part of striate.h. */
#pragma once
