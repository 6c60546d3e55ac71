ALTER TYPE "Role" RENAME TO "Role_old";
CREATE TYPE "Role" AS ENUM ('admin', 'operator', 'reviewer', 'viewer', 'tenant');
ALTER TABLE "User"
    ALTER COLUMN "role" DROP DEFAULT,
    ALTER COLUMN "role" TYPE "Role" USING "role"::text::"Role",
    ALTER COLUMN "role" SET DEFAULT 'tenant';
ALTER TABLE "Notification" ALTER COLUMN "role" TYPE "Role" USING "role"::text::"Role";
DROP TYPE "Role_old";

ALTER TYPE "KeyRole" RENAME TO "KeyRole_old";
CREATE TYPE "KeyRole" AS ENUM ('admin', 'operator', 'reviewer', 'viewer', 'tenant', 'metrics');
ALTER TABLE "ApiKey" ALTER COLUMN "role" TYPE "KeyRole" USING "role"::text::"KeyRole";
DROP TYPE "KeyRole_old";
