import { z } from 'zod';
import { DEFAULT_SYNC_MINUTES } from './connection-view';
import { labelSchema, textSchema } from './fields';
import { PLATFORMS } from './platforms';

/* How to reach a real cloud. These hold secrets: they are stored encrypted, and never shown. */

export const addressSchema = z.url({
  protocol: /^https?$/,
  error: 'Enter an http or https address.',
});
const secretSchema = textSchema.min(1, 'This is required.');

/** PEM text of a private certificate authority. Null trusts the system's. */
const caSchema = z
  .string()
  .max(1024 ** 2)
  .includes('-----BEGIN CERTIFICATE-----', 'Paste the certificate in PEM form.')
  .nullable()
  .default(null);

/** Keystone takes either. */
const referenceSchema = z.union([
  z.strictObject({ id: labelSchema }),
  z.strictObject({ name: labelSchema }),
]);
export type KeystoneReference = z.output<typeof referenceSchema>;

const inDomainSchema = z.union([
  z.strictObject({ id: labelSchema }),
  z.strictObject({ name: labelSchema, domain: referenceSchema }),
]);

const loginSchema = z.discriminatedUnion('method', [
  z.strictObject({
    method: z.literal('password'),
    user: inDomainSchema,
    password: secretSchema,
    project: inDomainSchema,
  }),
  z.strictObject({
    method: z.literal('application-credential'),
    credential: z.union([
      z.strictObject({ id: labelSchema }),
      z.strictObject({ name: labelSchema, user: inDomainSchema }),
    ]),
    secret: secretSchema,
  }),
]);

export const databaseNameSchema = z
  .string()
  .regex(/^[\w$-]{1,64}$/, 'The name of a database has letters, digits and underscores.');

const serverSchema = z.strictObject({ host: labelSchema, port: z.int().min(1).max(65_535) });
const databaseSchema = serverSchema.extend({ name: databaseNameSchema });
export type Database = z.output<typeof databaseSchema>;

/** A read-only account on Nova's MariaDB or MySQL. */
const databaseAccessSchema = z.strictObject({
  api: databaseSchema,
  cells: z.array(databaseSchema).min(1).max(100),
  user: labelSchema,
  password: secretSchema,
  /** With it the server's certificate is verified, by the connection's own authority too. */
  usesTls: z.boolean(),
});
export type DatabaseAccess = z.output<typeof databaseAccessSchema>;

export const openstackAccessSchema = z.strictObject({
  platform: z.literal('openstack'),
  /** Keystone, with or without `/v3`. */
  url: addressSchema,
  login: loginSchema,
  region: labelSchema.nullable().default(null),
  interface: z.enum(['public', 'internal', 'admin']).default('public'),
  ca: caSchema,
  /** The ids that new servers boot with. Without an image none can be created. */
  image: labelSchema.nullable().default(null),
  network: labelSchema.nullable().default(null),
  /** Nova cannot switch a host off or on, so this address is told to. */
  powerWebhook: addressSchema.nullable().default(null),
  database: databaseAccessSchema.optional(),
});
export type OpenstackAccess = z.output<typeof openstackAccessSchema>;

export const ovirtAccessSchema = z.strictObject({
  platform: z.literal('ovirt'),
  /** The engine, with or without `/ovirt-engine/api`. */
  url: addressSchema,
  username: labelSchema,
  password: secretSchema,
  ca: caSchema,
  /** The name of the engine's cluster. Null will do for an engine that has only one. */
  cluster: labelSchema.nullable().default(null),
});
export type OvirtAccess = z.output<typeof ovirtAccessSchema>;

const hostNameSchema = z.union([z.hostname(), z.ipv6()]);

export const libvirtHostSchema = z.strictObject({
  name: z.hostname().max(253),
  address: hostNameSchema,
  port: serverSchema.shape.port,
  /** Where the other hosts reach it. */
  migrationAddress: hostNameSchema,
  /** The fingerprint that someone has confirmed. */
  hostKey: labelSchema.nullable().default(null),
});
export type LibvirtHost = z.output<typeof libvirtHostSchema>;

export const libvirtAccessSchema = z.strictObject({
  platform: z.literal('libvirt'),
  hosts: z.array(libvirtHostSchema).min(1, 'Name at least one host.').max(500),
  username: z.string().regex(/^\w[\w.-]{0,63}$/, 'Enter the name of an account on the hosts.'),
  privateKey: z.string('Paste the private key.').max(64 * 1024),
  passphrase: secretSchema.nullable().default(null),
  sharedStorage: z
    .array(textSchema.regex(/^(\/|pool:)./, 'Enter a folder from its first slash, or pool:NAME.'))
    .max(100),
  forceStopSeconds: z.int().min(0).max(3600).nullable().default(null),
});
export type LibvirtAccess = z.output<typeof libvirtAccessSchema>;

export const cloudAccessSchema = z.discriminatedUnion('platform', [
  openstackAccessSchema,
  ovirtAccessSchema,
  libvirtAccessSchema,
]);
export type CloudAccess = z.output<typeof cloudAccessSchema>;

const text = z.string().optional();

/** A connection's form. With stored credentials, the secrets may be left out to keep them. */
export const enteredSchema = z.strictObject({
  platform: z.enum(PLATFORMS),
  /** The text of clouds.yaml or an openrc, and which of its clouds is meant. */
  credentials: text,
  cloud: text,
  url: text,
  username: text,
  password: text,
  ca: text,
  region: text,
  interface: text,
  image: text,
  network: text,
  powerWebhook: text,
  removeWebhook: z.boolean().default(false),
  /** Nova's database server, as `host` or `host:port`. Without it none is read. */
  databaseAddress: text,
  databaseUser: text,
  databasePassword: text,
  databaseWithoutTls: z.boolean().default(false),
  apiDatabase: text,
  /** Names with spaces or commas between. One on another server is `host:port/name`. */
  cellDatabases: text,
  /** The engine's own cluster. */
  cluster: text,
  /** For libvirt, a line for each host, for each confirmed key, and for each folder. */
  hosts: text,
  hostKeys: text,
  sharedStorage: text,
  privateKey: text,
  forceStopSeconds: z.number().nullish(),
  syncMinutes: z
    .int()
    .min(1)
    .max(24 * 60)
    .default(DEFAULT_SYNC_MINUTES),
});
export type Entered = z.output<typeof enteredSchema>;
