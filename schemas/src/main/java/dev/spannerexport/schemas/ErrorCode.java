package dev.spannerexport.schemas;

/** Why a request was rejected or an export failed. {@code docs/runbook.md} explains each. */
public enum ErrorCode {
  INVALID_REQUEST,
  NOT_ALLOWED,
  NOT_FOUND,
  INVALID_QUERY,
  PERMISSION_DENIED,
  SNAPSHOT_IN_FUTURE,
  SNAPSHOT_TOO_OLD,
  DESTINATION_IN_USE,
  REQUEST_ID_REUSED,
  TOO_FEW_ROWS,
  UNREPRESENTABLE_VALUE,
  LIMIT_EXCEEDED,
  LAUNCH_FAILED,
  JOB_FAILED,
  COMMIT_FAILED,
  DEADLINE_EXCEEDED
}
