/** The tokens of both SQL dialects. */
@NullMarked
package dev.spannerexport.sandbox.spanner.syntax;

import org.jspecify.annotations.NullMarked;
