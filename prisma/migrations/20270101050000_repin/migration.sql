-- A value that is added to a type cannot be used in the same transaction, as a restore would.
ALTER TYPE "OperationKind" RENAME TO "OperationKind_old";
CREATE TYPE "OperationKind" AS ENUM (
    'start', 'stop', 'migrate', 'evict', 'delete', 'enable', 'maintenance', 'standby',
    'evacuate', 'resize', 'confirm', 'revert', 'fence', 'repin'
);
ALTER TABLE "Operation" ALTER COLUMN "kind" TYPE "OperationKind" USING "kind"::text::"OperationKind";
DROP TYPE "OperationKind_old";
