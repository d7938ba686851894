/* The map layers of the perceptual manifold model. Part of striate.h. */
#pragma once
