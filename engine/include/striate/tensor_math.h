/* Arithmetic on tensors. Part of striate.h. */
#pragma once
