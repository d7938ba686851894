/* Neighbours, embeddings and dissimilarities of rows. Part of striate.h. */
#pragma once
