# A database in another project, private workers, a customer-managed key, and publishers that can
# only run presets.

module "export" {
  source   = "../.."
  project  = "exports-project"
  region   = "europe-west3"
  database = "projects/data-project/instances/main/databases/orders"

  database_role = "exporter"
  subnetwork    = "regions/europe-west3/subnetworks/exports"
  private_ips   = true
  kms_key       = "projects/keys-project/locations/europe-west3/keyRings/data/cryptoKeys/exports"

  publishers   = ["group:finance@example.com"]
  presets_only = true
  presets      = { orders = { spannerTable = "Orders", csv = { style = "excel" } } }
}

output "export_bucket" {
  value = module.export.export_bucket
}
