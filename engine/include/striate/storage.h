/* Tensors and archives in files. Part of striate.h. */
#pragma once
