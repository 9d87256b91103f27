name: deployment-policy
policy:
  scopes: { org: org.cedar, workspace: workspace/ }
  entities: entities.json
  schema: schema.cedarschema
  cases: cases/
  replay:
    logs: logs/staging.jsonl
