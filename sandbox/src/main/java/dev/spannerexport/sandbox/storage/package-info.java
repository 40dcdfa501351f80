/** Cloud Storage's JSON API. */
@NullMarked
package dev.spannerexport.sandbox.storage;

import org.jspecify.annotations.NullMarked;
