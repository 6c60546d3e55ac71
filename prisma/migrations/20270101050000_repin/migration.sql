ALTER TYPE "OperationKind" ADD VALUE 'repin';
