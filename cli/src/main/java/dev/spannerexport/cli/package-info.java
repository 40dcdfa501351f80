/** The {@code spanner-export} command. */
@NullMarked
package dev.spannerexport.cli;

import org.jspecify.annotations.NullMarked;
