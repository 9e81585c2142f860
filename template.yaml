AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: searchport - web search, page reading and cited research for AI agents, through one MCP endpoint

# No secret is a parameter. `searchport setup` and `searchport config` write to SSM, under the SecretsPath output.
# The patterns refuse at deploy time a value that the functions would fail on at every call.
Parameters:
  DailyUsd:
    Type: Number
    Default: 25
    MinValue: 0
    MaxValue: 1000000000
    Description: Cap per UTC day, in dollars, on all provider spend and on AWS's price for jobs, large writes and slow calls
  ProviderOrder:
    Type: String
    Default: ""
    # `python -m tests.docs.reference` writes the names, from the registry.
    AllowedPattern: "(?i)[\\[\\s,;+\"']*((\
      serper|google|tavily|brave|exa|firecrawl|searxng|searx|agentcore|parallel|perplexity|keenable|openalex|\
      wikipedia|wiki|github|duckduckgo|ddg|bing|brave_html|brave-html|baidu|so360|360|sogou\
      )([\\s,;+\"']+|(?=\\]?$)))*\\]?"
    ConstraintDescription: must be names from `searchport providers`, such as serper,tavily
    Description: Failover order, such as serper,tavily. Empty means every provider that has a key
  Tools:
    Type: String
    Default: ""
    AllowedPattern: "all|chatgpt|((search(_(many|rag_context|web|images|videos|news|shopping|places|scholar|patents))?|\
      autocomplete|refine|lookup|scrape|fetch|crawl(_pages)?|resolve_links|deep_research|get_job|status)([, ]+|$))*"
    ConstraintDescription: must be all, chatgpt, or tool names such as search,scrape
    Description: What tools/list shows when the URL has no ?tools=, such as search,scrape
  AllowedOrigins:
    Type: String
    Default: ""
    AllowedPattern: '([a-z-]+://([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?/?([, ]+|$))*'
    ConstraintDescription: must list each origin with its scheme and no wildcard, such as https://app.example
    Description: Browser origins that may call the endpoint, such as https://app.example
  OAuth:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Offer OAuth sign-in, which ChatGPT and company accounts need
  AgentCore:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Search through Bedrock AgentCore, billed by AWS for each search
  AgentCoreRegion:
    Type: String
    Default: ""
    AllowedPattern: "([a-z]+(-[a-z]+)+-[0-9]+)?"
    ConstraintDescription: must be a Region's code, such as us-east-1
    Description: Where to call AgentCore, if the stack's own Region lacks its web search
  BedrockModel:
    Type: String
    Default: ""
    AllowedPattern: "[a-z0-9.:-]*"
    ConstraintDescription: must be the id of a model or an inference profile, not an ARN
    Description: Bedrock model for research, such as us.amazon.nova-2-lite-v1:0. Empty means none
  BedrockRerankModel:
    Type: String
    Default: ""
    AllowedPattern: "[a-z0-9.:-]*"
    ConstraintDescription: must be the id of a model, not an ARN
    Description: Bedrock model that reranks passages, such as cohere.rerank-v3-5:0. Empty means none
  MemorySize:
    Type: Number
    Default: 1769
    MinValue: 1024
    MaxValue: 10240
    Description: Megabytes for each function. Reading pages is CPU work, and 1769 is the least that buys a whole core
  DomainName:
    Type: String
    Default: ""
    AllowedPattern: '(([a-z0-9-]+\.)+[a-z0-9-]+)?'
    ConstraintDescription: must be a host name in lower case, with no scheme or path, such as search.example.com
    Description: A host name of your own for the endpoint. It needs CertificateArn
  CertificateArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:acm:[a-z0-9-]+:[0-9]{12}:certificate/.+)?"
    ConstraintDescription: must be the ARN of an ACM certificate
    Description: An ACM certificate for DomainName, issued in the stack's Region
  PermissionsBoundary:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:iam::([0-9]{12}|aws):policy/.+)?"
    ConstraintDescription: must be the ARN of an IAM policy
    Description: A policy to set as the permissions boundary of the stack's three roles
  MonthlyBudgetUsd:
    Type: Number
    Default: 0
    MinValue: 0
    Description: Mail AlertEmail when this account's AWS bill for the month passes this, or is forecast to. 0 means no alert
  AlertEmail:
    Type: String
    Default: ""
    AllowedPattern: '([^\s@,;<>]+@[^\s@,;<>]+\.[^\s@,;<>]+)?'
    ConstraintDescription: must be one e-mail address
    Description: Who hears of the budget and, with Monitoring, of alarms
  Monitoring:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Add metrics, a dashboard and alarms, which are billed by the month
  RequestsPerSecond:
    Type: Number
    Default: 50
    MinValue: 1
    Description: Steady rate above which the API answers 429
  BurstRequests:
    Type: Number
    Default: 100
    MinValue: 1
    Description: Requests that the API takes at once
  LogLevel:
    Type: String
    Default: info
    AllowedValues: [debug, info, warning, error]
    Description: Only debug logs queries
  LogDays:
    Type: Number
    Default: 14
    AllowedValues: [1, 3, 7, 14, 30, 90, 180, 365]
    Description: How long logs are kept
  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
    Description: For sam local on an x86 machine, through --config-env x86. Deploy with the default

Rules:
  DomainHasCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: DomainName needs CertificateArn
  BudgetHasRecipient:
    RuleCondition: !Not [!Equals [!Ref MonthlyBudgetUsd, "0"]]
    Assertions:
      - Assert: !Not [!Equals [!Ref AlertEmail, ""]]
        AssertDescription: MonthlyBudgetUsd needs AlertEmail

Conditions:
  UsesAgentCore: !Equals [!Ref AgentCore, "true"]
  HasAgentCoreRegion: !Not [!Equals [!Ref AgentCoreRegion, ""]]
  UsesBedrock: !Not [!Equals [!Ref BedrockModel, ""]]
  UsesBedrockReranker: !Not [!Equals [!Ref BedrockRerankModel, ""]]
  HasDomain: !And [!Not [!Equals [!Ref DomainName, ""]], !Not [!Equals [!Ref CertificateArn, ""]]]
  HasBoundary: !Not [!Equals [!Ref PermissionsBoundary, ""]]
  HasBudget: !Not [!Equals [!Ref MonthlyBudgetUsd, "0"]]
  Monitored: !Equals [!Ref Monitoring, "true"]
  MailsAlarms: !And [!Equals [!Ref Monitoring, "true"], !Not [!Equals [!Ref AlertEmail, ""]]]

Globals:
  Function:
    Runtime: python3.13
    Handler: app.handler
    MemorySize: !Ref MemorySize
    Architectures: [!Ref Architecture]
    Layers: [!Ref SharedLayer]
    Environment:
      Variables:
        SEARCH_TABLE: !Ref Table
        SEARCH_SECRETS_PATH: !Sub /searchport/${AWS::StackName}
        SEARCH_DAILY_USD: !Ref DailyUsd
        SEARCH_PROVIDER_ORDER: !Ref ProviderOrder
        SEARCH_AGENTCORE: !Ref AgentCore
        SEARCH_AGENTCORE_REGION: !Ref AgentCoreRegion
        BEDROCK_MODEL: !Ref BedrockModel
        BEDROCK_RERANK_MODEL: !Ref BedrockRerankModel
        SEARCH_METRICS: !Ref Monitoring
        SERPER_MCP_LOG_LEVEL: !Ref LogLevel
        POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName

Resources:
  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref RequestsPerSecond
        ThrottlingBurstLimit: !Ref BurstRequests

  # Written out, since the SAM transform fails on an API whose Domain property is conditional.
  Domain:
    Type: AWS::ApiGatewayV2::DomainName
    Condition: HasDomain
    Properties:
      DomainName: !Ref DomainName
      DomainNameConfigurations:
        - CertificateArn: !Ref CertificateArn
          EndpointType: REGIONAL
          SecurityPolicy: TLS_1_2

  # At the root, where OAuth clients look for the server's metadata.
  DomainMapping:
    Type: AWS::ApiGatewayV2::ApiMapping
    Condition: HasDomain
    Properties:
      ApiId: !Ref Api
      DomainName: !Ref Domain
      Stage: !Ref Api.Stage

  EndpointFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/endpoint
      Timeout: 29
      Role: !GetAtt EndpointRole.Arn
      LoggingConfig:
        LogGroup: !Ref EndpointLogs
      Environment:
        Variables:
          SEARCH_TOOLS: !Ref Tools
          SEARCH_ALLOWED_ORIGINS: !Ref AllowedOrigins
          SEARCH_OAUTH: !Ref OAuth
          SEARCH_JOB_MACHINE: !Ref JobMachine
          # Empty means unset. `sam local` takes from env.json only the names that are declared here.
          SERPER_MCP_AUTH_TOKEN: ""
          SERPER_API_KEY: ""
          TAVILY_API_KEY: ""
          BRAVE_API_KEY: ""
          EXA_API_KEY: ""
          FIRECRAWL_API_KEY: ""
          PARALLEL_API_KEY: ""
          PERPLEXITY_API_KEY: ""
          KEENABLE_API_KEY: ""
          OPENALEX_API_KEY: ""
          JINA_API_KEY: ""
          GITHUB_SEARCH_TOKEN: ""
          SEARXNG_BASE_URL: ""
          OPENROUTER_API_KEY: ""
          GEMINI_API_KEY: ""
          OPENAI_API_KEY: ""
          SEARCH_OPENAI_MODEL: ""
          ANTHROPIC_API_KEY: ""
          SEARCH_ANTHROPIC_MODEL: ""
      Events:
        # Every path: /mcp, /v1/TOOL, /openapi.json, and OAuth's at the host's root. The function checks keys itself.
        Everything:
          Type: HttpApi
          Properties:
            ApiId: !Ref Api

  JobFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/jobs
      Timeout: 300
      Role: !GetAtt JobRole.Arn
      LoggingConfig:
        LogGroup: !Ref JobLogs

  SharedLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: shared
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [!Ref Architecture]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: !Ref Architecture
      # sam does not tell make the architecture, so it is told by the folder that it runs in.
      WorkingDirectory: !Sub shared/platforms/${Architecture}

  # It holds the caller keys, so it outlives a replacement and the stack itself.
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      DeletionProtectionEnabled: true
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}

  JobMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      Type: STANDARD
      DefinitionUri: functions/jobs/job.asl.json
      DefinitionSubstitutions:
        JobFunctionArn: !GetAtt JobFunction.Arn
      Role: !GetAtt MachineRole.Arn

  EndpointLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  JobLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  FunctionPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: What both searchport functions may do
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - dynamodb:GetItem
              - dynamodb:BatchGetItem
              - dynamodb:PutItem
              - dynamodb:BatchWriteItem
              - dynamodb:UpdateItem
              - dynamodb:DeleteItem
              - dynamodb:Query
            Resource: !GetAtt Table.Arn
          - Effect: Allow
            Action: ssm:GetParametersByPath
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/searchport/${AWS::StackName}
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/searchport/${AWS::StackName}/*
          - !If
            - UsesAgentCore
            - Effect: Allow
              Action: bedrock-agentcore:InvokeWebSearch
              Resource: !If
                - HasAgentCoreRegion
                - !Sub arn:${AWS::Partition}:bedrock-agentcore:${AgentCoreRegion}:aws:tool/web-search.v1
                - !Sub arn:${AWS::Partition}:bedrock-agentcore:${AWS::Region}:aws:tool/web-search.v1
            - !Ref AWS::NoValue
          - !If
            - UsesBedrockReranker
            - Effect: Allow
              Action: bedrock:InvokeModel
              Resource: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/${BedrockRerankModel}
            - !Ref AWS::NoValue

  EndpointRole:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}
      ManagedPolicyArns: [!Ref FunctionPolicy]
      Policies:
        - PolicyName: endpoint
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt EndpointLogs.Arn
              - Effect: Allow
                Action: states:StartExecution
                Resource: !Ref JobMachine

  JobRole:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}
      ManagedPolicyArns: [!Ref FunctionPolicy]
      Policies:
        - PolicyName: jobs
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt JobLogs.Arn
        - !If
          - UsesBedrock
          - PolicyName: bedrock
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: bedrock:InvokeModel
                  Resource:
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/${BedrockModel}
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${BedrockModel}
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/*
                # A profile sends the request on to its model, in any Region.
                - Effect: Allow
                  Action: bedrock:InvokeModel
                  Resource: !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/*
                  Condition:
                    StringEquals:
                      bedrock:InferenceProfileArn: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${BedrockModel}
          - !Ref AWS::NoValue

  MachineRole:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: states.amazonaws.com}, Action: sts:AssumeRole}
      Policies:
        - PolicyName: steps
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource: !GetAtt JobFunction.Arn

  # It watches the whole account. A filter on the stack's tag would match nothing, and so never alert, until someone
  # activated that tag for billing. It has no name, since a change of address replaces it and names must be unique.
  Budget:
    Type: AWS::Budgets::Budget
    Condition: HasBudget
    Properties:
      Budget:
        BudgetType: COST
        TimeUnit: MONTHLY
        BudgetLimit: {Amount: !Ref MonthlyBudgetUsd, Unit: USD}
      NotificationsWithSubscribers:
        - Notification: {NotificationType: ACTUAL, ComparisonOperator: GREATER_THAN, Threshold: 100}
          Subscribers: [{SubscriptionType: EMAIL, Address: !Ref AlertEmail}]
        - Notification: {NotificationType: FORECASTED, ComparisonOperator: GREATER_THAN, Threshold: 100}
          Subscribers: [{SubscriptionType: EMAIL, Address: !Ref AlertEmail}]

  AlarmTopic:
    Type: AWS::SNS::Topic
    Condition: Monitored

  AlarmMail:
    Type: AWS::SNS::Subscription
    Condition: MailsAlarms
    Properties:
      TopicArn: !Ref AlarmTopic
      Protocol: email
      Endpoint: !Ref AlertEmail

  ServerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: Monitored
    Properties:
      AlarmDescription: The API answered 5xx, so the endpoint function crashed or was throttled, or the table failed
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ToolErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: Monitored
    Properties:
      AlarmDescription: Most tool calls have failed for 15 minutes
      Namespace: searchport
      MetricName: Errors
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Average
      Period: 300
      EvaluationPeriods: 3
      Threshold: 0.5
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  JobErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: Monitored
    Properties:
      AlarmDescription: Job steps crashed or timed out
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref JobFunction}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 3
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Condition: Monitored
    Properties:
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Calls", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
              ["searchport", "Calls", "service", "${AWS::StackName}"],
              ["searchport", "CacheHits", "service", "${AWS::StackName}"],
              ["searchport", "Errors", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Latency", "region": "${AWS::Region}", "metrics": [
              ["searchport", "Latency", "service", "${AWS::StackName}", {"stat": "p50"}],
              ["searchport", "Latency", "service", "${AWS::StackName}", {"stat": "p95"}]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Provider trouble", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
              ["searchport", "Failovers", "service", "${AWS::StackName}"],
              ["searchport", "Hedges", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Provider spend, dollars an hour", "region": "${AWS::Region}", "stat": "Sum", "period": 3600,
            "metrics": [["searchport", "SpendUsd", "service", "${AWS::StackName}"]]}}
        ]}

Outputs:
  McpUrl:
    Description: The MCP endpoint. Run `uv run searchport setup` next
    Value: !If
      - HasDomain
      - !Sub https://${DomainName}/mcp
      - !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/mcp
  DomainTarget:
    Condition: HasDomain
    Description: Point DomainName at this host, with a CNAME or an alias record
    Value: !GetAtt Domain.RegionalDomainName
  DirectMcpUrl:
    Condition: HasDomain
    Description: The endpoint at AWS's own address, which needs no DNS record
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/mcp
  TableName:
    Description: Holds caller keys, usage, caches and jobs. It is kept when the stack is deleted
    Value: !Ref Table
  SecretsPath:
    Description: SSM path of the provider keys and other settings
    Value: !Sub /searchport/${AWS::StackName}
  EndpointFunctionName:
    Description: The function behind the endpoint
    Value: !Ref EndpointFunction
  JobFunctionName:
    Description: The function that runs job steps, and the checks of `searchport doctor --stack`
    Value: !Ref JobFunction
  AlarmTopicArn:
    Condition: Monitored
    Description: Subscribe to this topic to hear of alarms
    Value: !Ref AlarmTopic
